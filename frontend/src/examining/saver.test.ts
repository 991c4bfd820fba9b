import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { merge, type Opinion } from "./opinion";
import { Saver, type Saved, type Store } from "./saver";

const blank = (): Opinion => ({
  worksheet: { nose: { finding: "", note: "" }, ears: { finding: "", note: "" } },
  markers: [],
  conclusion: "",
  reasoning: "",
});
const marker = (number: number, x: number) => ({
  number,
  component: "nose",
  questioned: { x, y: 0 },
  reference: { x, y: 0 },
});

class Server implements Store {
  saved: Saved = { version: 1, content: blank() };
  fault: "request" | "reply" | null = null;

  read = () => Promise.resolve(structuredClone(this.saved));

  write(version: number, content: Opinion) {
    if (this.fault === "request") return Promise.reject(new Error("Logged out"));
    if (version !== this.saved.version) return Promise.resolve(null);
    this.saved = { version: version + 1, content: structuredClone(content) };
    return this.fault ? Promise.reject(new Error("No reply")) : this.read();
  }

  open = () => new Saver(structuredClone(this.saved), this, () => {});
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("two tabs keep each other's work", async () => {
  const server = new Server();
  const [first, second] = [server.open(), server.open()];
  first.edit((each) => (each.worksheet.nose!.finding = "similar"));
  second.edit((each) => (each.worksheet.ears!.note = "Hidden by hair"));
  await vi.runAllTimersAsync();
  expect(server.saved.content.worksheet).toEqual({
    nose: { finding: "similar", note: "" },
    ears: { finding: "", note: "Hidden by hair" },
  });
  expect(second.clashes).toEqual([]);
});

test("of clashing texts and markers both stay, and a choice that gives way is named", () => {
  const mine = { ...blank(), reasoning: "Mine", conclusion: "same", markers: [marker(1, 5)] };
  const theirs = { ...blank(), reasoning: "Theirs", conclusion: "different", markers: [marker(1, 9)] };
  const { merged, clashes } = merge(blank(), mine, theirs);
  expect(merged).toEqual({ ...mine, reasoning: "Theirs\nMine", markers: [marker(1, 9), marker(2, 5)] });
  expect(clashes).toEqual([
    { field: "markers" },
    { field: "conclusion", dropped: "different" },
    { field: "reasoning" },
  ]);
});

test("a removed marker goes, unless the other tab moved it", () => {
  const base = { ...blank(), markers: [marker(1, 1), marker(2, 2)] };
  const moved = { ...base, markers: [marker(1, 1), marker(2, 7)] };
  expect(merge(base, blank(), moved).merged.markers).toEqual([marker(2, 7)]);
});

test("work is saved once the server takes it again", async () => {
  const server = Object.assign(new Server(), { fault: "request" }) as Server;
  const saver = server.open();
  saver.edit((each) => (each.reasoning = "The scar"));
  await vi.advanceTimersByTimeAsync(10_000);
  expect([saver.failure, saver.hasUnsent]).toEqual(["Logged out", true]);
  server.fault = null;
  await vi.runAllTimersAsync();
  expect([saver.failure, server.saved.content.reasoning]).toEqual(["", "The scar"]);
});

test("a save whose reply was lost is not taken for another tab's", async () => {
  const server = Object.assign(new Server(), { fault: "reply" }) as Server;
  const saver = server.open();
  saver.edit((each) => (each.reasoning = "The scra"));
  await vi.advanceTimersByTimeAsync(1000);
  server.fault = null;
  saver.edit((each) => (each.reasoning = "The scar"));
  await vi.runAllTimersAsync();
  expect([server.saved.content.reasoning, saver.clashes]).toEqual(["The scar", []]);
});

test("work that a closed page left is merged with what was saved since", async () => {
  const server = new Server();
  server.saved.content.conclusion = "same";
  server.open().recover(blank(), { ...blank(), reasoning: "Left behind" });
  await vi.runAllTimersAsync();
  expect(server.saved.content).toMatchObject({ conclusion: "same", reasoning: "Left behind" });
});

test("a change that is taken back after a lost reply does not count as saved until it is", async () => {
  const server = new Server();
  const saver = server.open();
  server.fault = "reply";
  saver.edit((each) => (each.conclusion = "same"));
  await saver.sync().catch(() => {});
  saver.edit((each) => (each.conclusion = ""));
  expect([saver.hasUnsent, server.saved.content.conclusion]).toEqual([true, "same"]);
  server.fault = null;
  await saver.sync();
  expect([saver.hasUnsent, server.saved.content.conclusion, saver.content.conclusion]).toEqual([
    false,
    "",
    "",
  ]);
});
