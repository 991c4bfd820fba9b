import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { merge, placedAt, withPoints, type Content } from "./annotation";
import { Autosave, type Revision } from "./autosave";
import { Editing } from "./editing";
import { LOGGED_OUT, UNREACHABLE } from "./failures";

const point = { x: 0, y: 0, hidden: false, placed: false, sigma: null, by: "" };
const FIRST: Revision = {
  id: "1",
  number: 1,
  author: null,
  checkedBy: null,
  returnedBy: null,
  points: [point, point, point],
  mask: [],
};

const moved = (content: Content, index: number, x: number) =>
  withPoints(content, [index], (was) => placedAt(was, x, 0));
const places = ({ points }: Content) => points.map(({ x }) => x);

function open() {
  const server = { head: FIRST, failure: "", saves: 0, meanwhile: () => {} };
  const store = (content: Content) =>
    (server.head = { ...server.head, ...content, number: server.head.number + 1 });
  const editing = new Editing(FIRST);
  const autosave = new Autosave(editing, FIRST, (base, content) => {
    if (server.failure) return Promise.reject(new Error(server.failure));
    server.saves += 1;
    const [merged, conflicts] = merge(base, content, server.head);
    if (conflicts.length === 0) store(merged);
    server.meanwhile();
    server.meanwhile = () => {};
    return Promise.resolve({ revision: server.head, conflicts: conflicts.length > 0 });
  });
  const move = (index: number, x: number, gesture?: string) =>
    editing.edit(moved(editing.content, index, x), gesture);
  return { server, store, editing, autosave, move };
}

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("a drag is one save and one step of undo", async () => {
  const { server, editing, autosave, move } = open();
  for (const x of [1, 2, 3]) move(0, x, "drag");
  expect(autosave.state).toBe("saving");
  await vi.runAllTimersAsync();
  expect([autosave.state, server.saves, places(server.head)]).toEqual(["saved", 1, [3, 0, 0]]);
  editing.undo();
  expect([editing.canUndo, editing.content.points[0]]).toEqual([false, point]);
  editing.redo();
  expect(autosave.state).toBe("saved");
});

test("an edit made while a save is under way is kept, and saved next", async () => {
  const { server, autosave, move } = open();
  move(0, 1);
  server.meanwhile = () => move(0, 2);
  await autosave.flush();
  expect([server.saves, places(server.head)]).toEqual([2, [2, 0, 0]]);
});

test("undo leaves a colleague's work, even what arrived in the middle of a drag", async () => {
  const { server, store, editing, autosave, move } = open();
  move(0, 1, "drag");
  store({ ...moved(server.head, 1, 7), mask: [4, 9] });
  await autosave.pull(() => Promise.resolve(server.head));
  move(0, 2, "drag");
  editing.undo();
  expect([places(editing.content), editing.content.mask]).toEqual([
    [0, 7, 0],
    [4, 9],
  ]);
});

test.each([
  ["mine", 6],
  ["theirs", 9],
])("a conflict holds back that point alone, until %s is chosen", async (choice, x) => {
  const { server, store, editing, autosave, move } = open();
  store(moved(server.head, 0, 9));
  move(0, 5);
  move(1, 3);
  await expect(autosave.flush()).rejects.toThrow("Choose which to keep");
  move(0, 6);
  await vi.runAllTimersAsync();
  expect([autosave.state, places(server.head), places(editing.content)]).toEqual([
    "conflict",
    [9, 3, 0],
    [6, 3, 0],
  ]);
  editing.settle([0], choice === "mine" ? editing.content : autosave.base);
  await vi.runAllTimersAsync();
  expect([autosave.state, places(server.head)]).toEqual(["saved", [x, 3, 0]]);
});

test("a failed save is tried again until it works", async () => {
  const { server, autosave, move } = open();
  server.failure = LOGGED_OUT;
  move(2, 4);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(autosave.state).toBe("logged-out");
  server.failure = "";
  await vi.runAllTimersAsync();
  expect([autosave.state, places(server.head)]).toEqual(["saved", [0, 0, 4]]);
});

test("a draft does not overwrite what was saved after it", () => {
  const editing = new Editing(moved(FIRST, 0, 9));
  editing.recover(FIRST, moved(moved(FIRST, 0, 5), 1, 3), []);
  expect([places(editing.content), [...editing.conflicts]]).toEqual([[5, 3, 0], [0]]);
});

test("an undo after a save whose reply was lost is saved, and is not reversed", async () => {
  const { server, editing, autosave, move } = open();
  move(0, 1);
  server.meanwhile = () => {
    server.meanwhile = () => {};
    throw new Error(UNREACHABLE);
  };
  await autosave.flush().catch(() => {});
  editing.undo();
  expect([autosave.state, places(server.head)]).toEqual(["offline", [1, 0, 0]]);
  await autosave.pull(() => Promise.resolve(server.head));
  expect([autosave.state, places(server.head), places(editing.content)]).toEqual([
    "saved",
    [0, 0, 0],
    [0, 0, 0],
  ]);
});
