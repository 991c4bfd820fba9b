import { buf as crc32 } from "crc-32";

const HEADER_BYTES = 33; // the signature and the IHDR chunk, which every PNG starts with

/** The PNG with a tEXt chunk added. Keyword and text must be ASCII. */
export function withText(png: Uint8Array, keyword: string, text: string): Uint8Array<ArrayBuffer> {
  const typeAndData = new TextEncoder().encode(`tEXt${keyword}\0${text}`);
  const chunkBytes = typeAndData.length + 8;
  const result = new Uint8Array(png.length + chunkBytes);
  const numbers = new DataView(result.buffer, HEADER_BYTES);
  result.set(png.subarray(0, HEADER_BYTES));
  numbers.setUint32(0, typeAndData.length - 4);
  result.set(typeAndData, HEADER_BYTES + 4);
  numbers.setInt32(chunkBytes - 4, crc32(typeAndData));
  result.set(png.subarray(HEADER_BYTES), HEADER_BYTES + chunkBytes);
  return result;
}
