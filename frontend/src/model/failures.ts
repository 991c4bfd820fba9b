export const UNREACHABLE = "The server cannot be reached. Check that frweb is running, then try again.";
export const LOGGED_OUT = "Your login has ended. Log in again in another tab, then try again here.";

/** A sentence for the user from a failed reply of the API. */
export function describeFailure(status: number, body: string): string {
  if (status === 413) return "The file is over the size limit.";
  const message = messagesIn(body).join(" ");
  if (status === 403 && message.startsWith("Authentication credentials")) return LOGGED_OUT;
  return message || `The server failed (status ${status}). Try again; its log has the details.`;
}

/** The API sends {detail: "..."}, or {field: ["..."]} for a bad field, nested as the request was. */
function messagesIn(body: string): string[] {
  try {
    return stringsIn(JSON.parse(body));
  } catch {
    return [];
  }
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}

/** Whether the server said that it did nothing. After any other failure it may have done the work. */
export function isRefusal(error: unknown): boolean {
  return messageOf(error) === LOGGED_OUT || ((error as { status?: number }).status ?? 500) < 500;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
