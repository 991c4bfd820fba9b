import createClient from "openapi-fetch";
import { describeFailure, UNREACHABLE } from "../model/failures";
import type { paths } from "./schema";

export function csrfToken(): string {
  return /(?:^|; )frweb_csrf=([^;]*)/.exec(document.cookie)?.[1] ?? "";
}

/** The public API. A failed call throws an Error whose message is fit to show. */
export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    request.headers.set("X-CSRFToken", csrfToken());
  },
  async onResponse({ response }) {
    if (!response.ok) throw new Error(describeFailure(response.status, await response.text()));
  },
  onError: () => new Error(UNREACHABLE),
});

export const withId = (id: string) => ({ params: { path: { id } } });
