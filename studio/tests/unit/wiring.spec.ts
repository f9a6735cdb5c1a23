import { expect, test } from "@playwright/test";
import fc from "fast-check";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { DEFAULT_LAYOUT, readLayout, same, SWITCHES, type Layout } from "../../src/canvas/layout";
import { canConnect, has, insertTool, reached, removeNodes, switchNode } from "../../src/canvas/wiring";

const SEEDED = { seed: 1, numRuns: 500 };
const flips = fc.array(fc.constantFrom(...SWITCHES), { maxLength: 30 });
const orders = fc.shuffledSubarray(SWITCHES, { minLength: SWITCHES.length });
const example = (name: string) =>
  readLayout(readFileSync(new URL(`../../../tests/gateway/authoring/layouts/${name}`, import.meta.url), "utf8"));
const ids = (layout: Layout) => layout.edges.map(({ id }) => id.replace(/-\d{13}$/, "")).sort();
const TOOL = { id: "distinct", type: "tool", position: { x: 0, y: 0 }, data: {} };

function flipAll(start: Layout, types: string[], order: string[]) {
  let layout = start;
  for (const type of types) {
    // Through a file, as a reload takes it.
    layout = readLayout(JSON.stringify(switchNode(layout, type, !has(layout, type))));
    const others = layout.nodes.map(({ id }) => id).filter((id) => id !== "intent");
    // Playwright's `expect` is too slow for so many calls.
    assert.deepEqual([...reached(layout.edges, "intent")].sort(), others.sort());
    assert.deepEqual(
      others.filter((id) => !reached(layout.edges, id).has("answer")),
      ["answer", "chitchat"],
    );
  }
  return order.reduce((all, type) => switchNode(all, type, true), layout);
}

test("any order of switches keeps the flow connected, and ends, with all on, in the default graph", () => {
  expect(same(DEFAULT_LAYOUT, example("default.json"))).toBe(true);
  fc.assert(
    fc.property(flips, orders, (types, order) => same(flipAll(DEFAULT_LAYOUT, types, order), DEFAULT_LAYOUT)),
    SEEDED,
  );
});

test("a tool keeps its place through any order of switches", () => {
  const places = fc.constantFrom(["planner"], ["dense"], ["dense", "sparse"], ["rerank"], ["answer"]);
  const keeps = fc.property(places, flips, orders, (before, types, order) => {
    const start = insertTool(DEFAULT_LAYOUT, TOOL, [...before]);
    return same(flipAll(start, types, order), start);
  });
  fc.assert(keeps, { ...SEEDED, numRuns: 100 });
});

test("removing a node joins each input to each output, as an imported file has it", () => {
  const imported = example("rerank-bypassed.json");
  expect(ids(removeNodes(DEFAULT_LAYOUT, ["rerank"]))).toEqual(ids(imported));
  expect(same(switchNode(imported, "rerank", true), DEFAULT_LAYOUT)).toBe(true);
});

test("a bypass edge has the incoming edge's handle", () => {
  const bypasses = removeNodes(DEFAULT_LAYOUT, ["ingest", "scan"]).edges.filter(({ label }) => label === "bypass");
  expect(bypasses).toMatchObject([{ source: "intent", target: "answer", sourceHandle: "ingest" }]);
});

test("no edge can be drawn twice, or make a cycle", () => {
  const pairs = [
    ["chitchat", "answer"],
    ["rerank", "answer"],
    ["answer", "planner"],
    ["scan", "scan"],
  ] as const;
  expect(pairs.map(([source, target]) => canConnect(DEFAULT_LAYOUT, source, target))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});
