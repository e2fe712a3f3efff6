// A hot loop of integers, doubles, typed arrays and objects, which notes each tier that runs it.
const tiers = new Set();
const table = new Float64Array(256).map((_, i) => Math.sqrt(i + 1));

function round(state) {
  if ($vm.ftlTrue()) tiers.add("FTL");
  else if ($vm.dfgTrue()) tiers.add("DFG");
  else if (state.count % 64 == 0 && $vm.baselineJITTrue()) tiers.add("Baseline");
  let { hash, sum } = state;
  for (let i = 0; i < 8; i++) {
    hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + i | 0;
    sum += table[hash & 255] / (1 + (hash >>> 28));
  }
  return { hash, sum, count: state.count + 1 };
}
noInline(round);

let state = { hash: 1, sum: 0.5, count: 0 };
while (state.count < 500000) state = round(state);
print(state.hash, state.sum, ...tiers);
if (tiers.size != 3) throw new Error("a tier never ran");
