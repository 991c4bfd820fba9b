const MOST_WAITS = 3;
const LONGEST_WAIT_SECONDS = 60;

/** `fetch`, which waits out a limit on the rate of requests. The server did nothing with what it refused. */
export async function patiently(request: Request): Promise<Response> {
  for (let waits = 0; ; waits++) {
    const spare = request.clone();
    const reply = await fetch(request);
    const seconds = reply.status === 429 ? Number(reply.headers.get("Retry-After")) : 0;
    if (!(seconds > 0 && seconds <= LONGEST_WAIT_SECONDS) || waits === MOST_WAITS) return reply;
    await new Promise((resume) => setTimeout(resume, 1000 * seconds));
    request = spare;
  }
}
