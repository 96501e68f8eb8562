// A table wider than the window shrinks to fit it. One that would become unreadable makes the page wider instead.
function fitTables() {
  for (const table of document.querySelectorAll("table.scores")) {
    table.style.zoom = 1;
    const room = document.documentElement.clientWidth - table.getBoundingClientRect().left - 16;
    table.style.zoom = Math.max(0.6, Math.min(1, room / table.getBoundingClientRect().width));
  }
}
fitTables();
addEventListener("resize", fitTables);

for (const spec of typeof vegaEmbed === "undefined" ? [] : document.querySelectorAll("script.spec")) {
  const place = spec.previousElementSibling;
  vegaEmbed(place, JSON.parse(spec.textContent), { actions: false, renderer: "svg" }).catch((error) => {
    place.textContent = `This figure could not be drawn: ${error}`;
  });
}
