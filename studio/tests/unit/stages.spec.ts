import { create } from "@bufbuild/protobuf";
import { expect, test } from "@playwright/test";
import { PipelineNodeSchema, PipelineSchema, type PipelineNode } from "@v1/definitions_pb";
import { Stage } from "@v1/node_pb";
import { metadataLines, parseMetadata } from "../../src/documents/metadata";
import { canSwap, inOrder } from "../../src/pipelines/stages";

const node = (id: string, type: keyof typeof Stage) => create(PipelineNodeSchema, { id, type });
const stageOf = ({ type }: PipelineNode) => Stage[type as keyof typeof Stage];
const [intent, expand, plan, search] = [
  node("intent", "INTENT"),
  node("expand", "QUERY"),
  node("plan", "QUERY"),
  node("search", "RETRIEVAL"),
];
const PIPELINE = create(PipelineSchema, {
  nodes: [intent, plan, expand, search, node("scan", "SCAN"), node("answer", "GENERATION")],
  edges: [
    "intent expand question",
    "expand plan",
    "plan search",
    "search answer",
    "intent scan scan",
    "scan answer",
  ].map((text) => {
    const [source, target, branch] = text.split(" ");
    return { source, target, branch };
  }),
});
test("the edges give the order within a stage", () => {
  expect(inOrder(PIPELINE, stageOf).slice(1, 3)).toEqual([expand, plan]);
  expect([canSwap(PIPELINE, expand, plan, stageOf), canSwap(PIPELINE, plan, search, stageOf)]).toEqual([true, false]);
});

test("metadata keeps its types through the form", () => {
  const lines = ['code = "2020"', "matter = 007", "signed = true", "year = 2020"];
  const metadata = parseMetadata(lines);
  expect(Object.values(metadata).map(({ kind }) => kind.value)).toEqual(["2020", "007", true, 2020]);
  expect(metadataLines(metadata)).toEqual(lines);
  expect(() => parseMetadata(["year"])).toThrow("equals sign");
});
