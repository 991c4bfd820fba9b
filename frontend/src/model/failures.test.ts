import { expect, test } from "vitest";
import { describeFailure, LOGGED_OUT } from "./failures";

test("a refusal is shown in the server's words", () => {
  expect(describeFailure(400, '{"detail": "The file is empty."}')).toBe("The file is empty.");
  expect(describeFailure(400, '{"title": ["Too long.", "No nulls."]}')).toBe("Too long. No nulls.");
  expect(describeFailure(400, '{"inputs": [{}, {"pose": ["Too many."]}]}')).toBe("Too many.");
});

test("an error page is never shown as a message", () => {
  expect(describeFailure(500, "<html>Oops</html>")).toContain("status 500");
  expect(describeFailure(502, "null")).toContain("status 502");
});

test("an ended login is told apart from a lack of permission", () => {
  expect(describeFailure(403, '{"detail": "Authentication credentials were not provided."}')).toBe(
    LOGGED_OUT,
  );
  expect(describeFailure(403, '{"detail": "A viewer cannot."}')).toBe("A viewer cannot.");
});
