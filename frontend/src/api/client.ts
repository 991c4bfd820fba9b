import createClient from "openapi-fetch";
import { describeFailure, UNREACHABLE } from "../model/failures";
import { patiently } from "./patience";
import type { paths } from "./schema";

export function csrfToken(): string {
  return /(?:^|; )frweb_csrf=([^;]*)/.exec(document.cookie)?.[1] ?? "";
}

/** The server's answer to a call that it did not carry out. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    body: string,
  ) {
    super(describeFailure(status, body));
  }
}

/** The public API. A failed call throws an Error whose message is fit to show. */
export const api = createClient<paths>({ fetch: patiently });

api.use({
  onRequest({ request }) {
    request.headers.set("X-CSRFToken", csrfToken());
  },
  async onResponse({ response }) {
    if (!response.ok) throw new Refusal(response.status, await response.text());
  },
  onError: () => new Error(UNREACHABLE),
});

export const withId = (id: string) => ({ params: { path: { id } } });

/** The options of a call that uploads a file. The schema's types know a file only as a string. */
export function multipart<Fields extends Record<string, string>>(fields: Fields, file: File) {
  const form = new FormData();
  for (const [name, value] of Object.entries({ ...fields, file })) form.append(name, value);
  return { body: { ...fields, file: file.name }, bodySerializer: () => form };
}
