// Prints each object of a .heapsnapshot with the retained size that memlab works out for it.
import analysis from "@memlab/heap-analysis";
import { writeFileSync } from "node:fs";
import process from "node:process";

const heap = await analysis.getFullHeapFromFile(process.argv[2]);
const objects = [];
heap.nodes.forEach((node) => {
  if (node.type !== "object") return;
  objects.push({
    index: node.nodeIndex,
    name: node.name,
    retained: node.retainedSize,
    fields: node.references.map((edge) => edge.name_or_index),
  });
});
writeFileSync(process.argv[3], JSON.stringify(objects));
