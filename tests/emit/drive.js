// Uses the explorer as a person would, and leaves the verdict in an <output>.
(async () => {
  const element = (selector) => document.querySelector(selector);
  const viewText = () => element("#view").textContent;
  const shows = (...parts) => parts.every((part) => viewText().includes(part));
  const settle = () => new Promise((resolve) => setTimeout(resolve, 50));
  const expect = (holds, what) => {
    if (!holds) throw new Error(`${what}: ${location.hash} ${viewText().slice(0, 400)}`);
  };
  const enter = (selector, value, event) => {
    element(selector).value = value;
    element(selector).dispatchEvent(new Event(event));
    return settle();
  };
  const chip = (label) =>
    [...document.querySelectorAll(".chip")].find((button) => button.textContent === label);
  const verdict = document.createElement("output");
  try {
    dispatchEvent(new KeyboardEvent("keydown", { key: "/" }));
    expect(document.activeElement === element("#q"), "/ goes to the search");
    await enter("#q", "wgmma.fence", "input");
    expect(
      element(".hits") && location.hash.includes("wgmma.fence"),
      "a search has hits and a URL",
    );
    await enter("#target", "sm_80", "change");
    expect(!element(".hits > li"), "sm_80 has no wgmma");
    await enter("#target", "", "change");

    await enter("#q", "redux.sync.add.s32", "input");
    element("#controls").requestSubmit();
    await settle();
    expect(
      shows("ptx::redux_sync_add_s32(", "sm_80 and later from PTX 7.0"),
      "Enter opens the form",
    );
    expect(chip(".NaN").disabled || chip(".NaN").ariaDisabled === "true", ".NaN is greyed out");
    chip(".min").click();
    await settle();
    const picked = location.hash;
    expect(shows("ptx::redux_sync_min_s32(", "native"), "a pick changes the form");
    expect(document.documentElement.scrollWidth <= innerWidth, "it fits a phone");

    await enter("#q", "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", "input");
    element("#controls").requestSubmit();
    await settle();
    const lit = (operand) =>
      [...document.querySelectorAll(`[data-operand="${operand}"] .lit`)]
        .map((cell) => `${cell.parentElement.rowIndex - 1},${cell.cellIndex - 1}`)
        .join(" ");
    await enter("#thread", "5", "change");
    expect(lit("a") === "1,2 1,3 1,10 1,11 9,2 9,3 9,10 9,11", "thread 5 lights up in A");
    expect(lit("b") === "2,1 3,1 10,1 11,1", "and in B");
    const pointed = element('[data-operand="b"] [data-thread="31"]');
    pointed.dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
    expect(lit("d") === "7,6 7,7 15,6 15,7", "pointing at B lights up D");
    expect(document.documentElement.scrollWidth <= innerWidth, "the layouts fit a phone");

    element("#map").click();
    await settle();
    expect(document.querySelectorAll(".heat td").length > 200 * 40, "the heat map has its cells");
    location.hash = picked;
    await settle();
    expect(shows("ptx::redux_sync_min_s32("), "a URL brings its view back");
    const light = getComputedStyle(document.body).color;
    element("#theme").click();
    expect(getComputedStyle(document.body).color !== light, "the theme changes");
    const resources = performance.getEntriesByType("resource");
    expect(
      resources.every(({ name }) => /^(file|data):/.test(name)),
      "nothing is from elsewhere",
    );
    verdict.textContent = "passed";
  } catch (error) {
    verdict.textContent = error.stack;
  }
  document.body.append(verdict);
})();
