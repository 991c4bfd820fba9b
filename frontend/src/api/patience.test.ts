import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { patiently } from "./patience";

const busy = (headers = {}) => new Response("{}", { status: 429, headers });

/** Gives the last reply's status, and the body of each request that was sent. */
async function send(answer: (n: number) => Response) {
  const bodies: string[] = [];
  vi.stubGlobal("fetch", async (request: Request) => answer(bodies.push(await request.text())));
  const reply = await patiently(new Request("http://127.0.0.1/", { method: "POST", body: "work" }));
  return { status: reply.status, bodies };
}

beforeEach(() => void vi.stubGlobal("setTimeout", vi.fn(queueMicrotask.bind(globalThis))));
afterEach(() => void vi.unstubAllGlobals());

test("a refused request is sent again whole, after the time that the server asks for", async () => {
  const sent = await send((n) => (n < 3 ? busy({ "Retry-After": "7" }) : new Response()));
  expect(sent).toEqual({ status: 200, bodies: ["work", "work", "work"] });
  expect(setTimeout).toHaveBeenCalledWith(expect.any(Function), 7000);
});

test("a refusal that lasts, or that names no short wait, is passed on", async () => {
  expect((await send(() => busy({ "Retry-After": "1" }))).bodies).toHaveLength(4);
  expect(await send(() => busy())).toEqual({ status: 429, bodies: ["work"] });
  expect(await send(() => busy({ "Retry-After": "900" }))).toEqual({ status: 429, bodies: ["work"] });
});
