/**
 * Changes to a layout's graph. The wiring is every edge as if no node had been removed. What is drawn is worked out
 * from that and the nodes present, so it never depends on the order of the changes.
 */
import { DEFAULT_LAYOUT, edge, same, usualNode, type Layout, type LayoutEdge, type LayoutNode } from "./layout";

const touches = (each: LayoutEdge, id: string) => each.source === id || each.target === id;
export const has = (layout: Pick<Layout, "nodes">, type: string) => layout.nodes.some((node) => node.type === type);

function usuallyParked(nodes: LayoutNode[]) {
  const absent = DEFAULT_LAYOUT.nodes.filter(({ type }) => !has({ nodes }, type));
  return DEFAULT_LAYOUT.edges.filter((each) => absent.some(({ id }) => touches(each, id)));
}

function wiringOf(layout: Layout): LayoutEdge[] {
  const parked = layout.parked ?? usuallyParked(layout.nodes);
  const removed = parked
    .flatMap((each) => [each.source, each.target])
    .filter((id) => !layout.nodes.some((node) => node.id === id));
  const drawn = layout.edges.filter((each) => !removed.some((id) => each.id.startsWith(`bypass-${id}-`)));
  return [...drawn, ...parked.filter((each) => !drawn.some(({ id }) => id === each.id))];
}

function rewired(layout: Layout, nodes: LayoutNode[], wiring: LayoutEdge[]): Layout {
  const present = new Set(nodes.map((node) => node.id));
  const isDrawn = (each: LayoutEdge) => present.has(each.source) && present.has(each.target);
  const edges = wiring.filter(isDrawn);
  const parked = wiring.filter((each) => !isDrawn(each));
  for (const incoming of parked.filter((each) => present.has(each.source))) {
    const { source, sourceHandle, targetHandle, target: removed } = incoming;
    const input = parked.filter((each) => each.target === removed).indexOf(incoming);
    const outputs = [...reached(wiring, removed, (id) => !present.has(id))].filter((id) => present.has(id));
    outputs.forEach((target, output) => {
      if (
        source === target ||
        edges.some((each) => each.source === source && each.target === target && each.sourceHandle === sourceHandle)
      )
        return;
      const id = `bypass-${removed}-${source}-${target}-${input}-${output}-${Date.now()}`;
      edges.push({ ...edge(source, target, sourceHandle), targetHandle, id, label: "bypass" });
    });
  }
  return { ...layout, nodes, edges, parked: same(parked, usuallyParked(nodes)) ? undefined : parked };
}

/** The nodes that edges lead to from one, going on only through those that pass the test. */
export function reached(
  edges: Pick<LayoutEdge, "source" | "target">[],
  from: string,
  through: (id: string) => boolean = () => true,
) {
  const found = new Set([from]);
  for (const id of found) {
    if (id === from || through(id))
      edges.filter((each) => each.source === id).forEach((each) => found.add(each.target));
  }
  found.delete(from);
  return found;
}

export function removeNodes(layout: Layout, ids: string[]): Layout {
  return rewired(
    layout,
    layout.nodes.filter((node) => !ids.includes(node.id)),
    wiringOf(layout),
  );
}

export function switchNode(layout: Layout, type: string, on: boolean): Layout {
  if (!on)
    return removeNodes(
      layout,
      layout.nodes.filter((node) => node.type === type).map((node) => node.id),
    );
  if (has(layout, type)) return layout;
  const usual = usualNode(type)!;
  const node = {
    ...usual,
    id: freeName(
      usual.id,
      layout.nodes.map(({ id }) => id),
    ),
  };
  const wiring = wiringOf(layout);
  const restored = wiring.some((each) => touches(each, node.id))
    ? []
    : DEFAULT_LAYOUT.edges.filter((each) => touches(each, node.id));
  return rewired(layout, [...layout.nodes, node], [...wiring, ...restored]);
}

export function freeName(wanted: string, taken: string[]) {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}-${number}`;
  return name;
}

function added(edges: LayoutEdge[], more: LayoutEdge[]) {
  return more.reduce(
    (all, each) => [
      ...all,
      {
        ...each,
        id: freeName(
          each.id,
          all.map(({ id }) => id),
        ),
      },
    ],
    edges,
  );
}

export function canConnect({ edges }: Layout, source: string, target: string) {
  const repeated = edges.some((each) => each.source === source && each.target === target);
  return source !== target && !repeated && !reached(edges, target).has(source);
}

export function connect(layout: Layout, source: string, target: string, handle?: string): Layout {
  return { ...layout, edges: added(layout.edges, [edge(source, target, handle)]) };
}

/** Puts a tool in front of some nodes, on the path of a question. With none of them there, it gets no edges. */
export function insertTool(layout: Layout, given: LayoutNode, before: string[]): Layout {
  const wiring = wiringOf(layout);
  const taken = [
    ...[...layout.nodes, ...DEFAULT_LAYOUT.nodes].map(({ id }) => id),
    ...wiring.flatMap((each) => [each.source, each.target]),
  ];
  const tool = { ...given, id: freeName(given.id, taken) };
  const split = wiring.filter((each) => before.includes(each.target) && each.source !== "scan");
  const inputs = new Map(split.map((each) => [each.source, edge(each.source, tool.id, each.sourceHandle)]));
  const outputs = [...new Set(split.map((each) => each.target))].map((target) => edge(tool.id, target));
  const kept = wiring.filter((each) => !split.includes(each));
  return rewired(layout, [...layout.nodes, tool], added(kept, [...inputs.values(), ...outputs]));
}

export function changeNode(layout: Layout, id: string, change: Partial<LayoutNode>): Layout {
  return { ...layout, nodes: layout.nodes.map((node) => (node.id === id ? { ...node, ...change } : node)) };
}
