import { expect, test } from "@playwright/test";
import { readFileSync } from "node:fs";
import { readLayout } from "../../src/canvas/layout";

// The gateway's tests read the same cases.
const read = (name: string) =>
  readFileSync(new URL(`../../../tests/gateway/authoring/layouts/${name}`, import.meta.url), "utf8");
const cases = JSON.parse(read("expected.json")) as Record<string, { validation: object }>;

for (const [name, { validation }] of Object.entries(cases)) {
  test(`${name} keeps what the gateway keeps`, () => {
    const { nodes, edges } = readLayout(read(name));
    expect(validation).toMatchObject({ nodes_kept: nodes.length, edges_kept: edges.length });
    expect(edges.filter(({ type }) => type !== "particle")).toEqual([]);
  });
}

test("what is no layout is refused", () => {
  for (const text of [
    "",
    "[]",
    "null",
    '{"nodes": []}',
    '{"nodes": {}, "edges": []}',
    '{"version": 2, "nodes": [], "edges": []}',
  ]) {
    expect(() => readLayout(text)).toThrow(/JSON|arrays|version 2/);
  }
});

test("unknown fields are kept, the canvas's own are stripped, and a node with no place gets its usual one", () => {
  const node = { id: "a", type: "answer", mine: 1, selected: true, data: { status: "done", note: "x" } };
  expect(readLayout(JSON.stringify({ owner: "legal", nodes: [node, null, 3], edges: [[]] }))).toEqual({
    version: 1,
    owner: "legal",
    nodes: [{ id: "a", type: "answer", mine: 1, data: { note: "x" }, position: { x: 450, y: 880 } }],
    edges: [],
  });
});
