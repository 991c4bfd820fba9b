import { UNREACHABLE } from "../model/failures";
import { csrfToken, Refusal } from "./client";

/** A call to an address that the page names, for parts that `frweb view` and shared links serve too. */
export async function call(address: string, method = "GET", body?: object): Promise<Response> {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken() };
  const options = method === "GET" ? {} : { method, headers, body: JSON.stringify(body) };
  const reply = await fetch(address, options).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (!reply.ok) throw new Refusal(reply.status, await reply.text());
  return reply;
}
