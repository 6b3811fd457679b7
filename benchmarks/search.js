// Types some searches a letter at a time, and reports how long a letter takes, layout included.
const SEARCHES = ["mma e4m3", "ld.global.nc.v4.f32", "cvt bf16", "%laneid", "s", "tcgen05.mma.sp"];

function forceLayout() {
  document.body.getBoundingClientRect();
}

forceLayout();
const settledAt = performance.now() + 3000;
while (performance.now() < settledAt) {
  // The rest of the browser is still starting, on the same cores.
}

const field = document.getElementById("q");
const times = [];
for (const text of SEARCHES) {
  for (let length = 1; length <= text.length; length++) {
    const start = performance.now();
    field.value = text.slice(0, length);
    field.dispatchEvent(new Event("input"));
    forceLayout();
    times.push(performance.now() - start);
  }
}
times.sort((a, b) => a - b);
const median = times[Math.floor(times.length / 2)];
const slowest = times.at(-1);
const verdict = document.createElement("output");
verdict.textContent = `a search: median ${median.toFixed(0)} ms, slowest ${slowest.toFixed(0)} ms`;
document.body.append(verdict);
