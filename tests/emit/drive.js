// Uses the explorer as a person would, and leaves the verdict in an <output>.
(async () => {
  const one = (selector) => document.querySelector(selector);
  const text = () => one("#view").textContent;
  const settle = () => new Promise((resolve) => setTimeout(resolve, 50));
  const expect = (holds, what) => { if (!holds) throw new Error(`${what}: ${location.hash} ${text().slice(0, 400)}`); };
  const enter = (id, value, event) => { one(id).value = value; one(id).dispatchEvent(new Event(event)); return settle(); };
  const chip = (label) => [...document.querySelectorAll(".chip")].find((own) => own.textContent === label);
  const verdict = document.createElement("output");
  try {
    dispatchEvent(new KeyboardEvent("keydown", { key: "/" }));
    expect(document.activeElement === one("#q"), "/ goes to the search");
    await enter("#q", "wgmma.fence", "input");
    expect(one(".hits") && location.hash.includes("wgmma.fence"), "a search has hits and a URL");
    await enter("#target", "sm_80", "change");
    expect(!one(".hits > li"), "sm_80 has no wgmma");
    await enter("#target", "", "change");

    await enter("#q", "redux.sync.add.s32", "input");
    one("#controls").requestSubmit();
    await settle();
    expect(text().includes("ptx::redux_sync_add_s32(") && text().includes("sm_80 and later from PTX 7.0"), "Enter opens the form");
    expect(chip(".NaN").disabled || chip(".NaN").ariaDisabled === "true", ".NaN is greyed out");
    chip(".min").click();
    await settle();
    const picked = location.hash;
    expect(text().includes("ptx::redux_sync_min_s32(") && text().includes("native"), "a pick changes the form");
    expect(document.documentElement.scrollWidth <= innerWidth, "it fits a phone");

    one("#map").click();
    await settle();
    expect(document.querySelectorAll(".heat td").length > 200 * 40, "the heat map has its cells");
    location.hash = picked;
    await settle();
    expect(text().includes("ptx::redux_sync_min_s32("), "a URL brings its view back");
    const light = getComputedStyle(document.body).color;
    one("#theme").click();
    expect(getComputedStyle(document.body).color !== light, "the theme changes");
    expect(performance.getEntriesByType("resource").every(({ name }) => /^(file|data):/.test(name)), "nothing is from elsewhere");
    verdict.textContent = "passed";
  } catch (error) {
    verdict.textContent = error.stack;
  }
  document.body.append(verdict);
})();
