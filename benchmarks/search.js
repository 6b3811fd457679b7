// Types some searches a letter at a time, and reports how long a letter takes, layout included.
const times = [];
document.body.getBoundingClientRect();
// The rest of the browser is still starting, on the same cores.
for (const until = performance.now() + 3000; performance.now() < until; );
for (const text of ["mma e4m3", "ld.global.nc.v4.f32", "cvt bf16", "%laneid", "s", "tcgen05.mma.sp"]) {
  for (let length = 1; length <= text.length; length++) {
    const start = performance.now(), field = document.getElementById("q");
    field.value = text.slice(0, length);
    field.dispatchEvent(new Event("input"));
    document.body.getBoundingClientRect();
    times.push(performance.now() - start);
  }
}
times.sort((a, b) => a - b);
const verdict = document.createElement("output");
verdict.textContent = `a search: median ${times[times.length >> 1].toFixed(0)} ms, slowest ${times.at(-1).toFixed(0)} ms`;
document.body.append(verdict);
