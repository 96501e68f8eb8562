for (const spec of document.querySelectorAll("script.spec")) {
  const place = spec.previousElementSibling;
  vegaEmbed(place, JSON.parse(spec.textContent), { actions: false, renderer: "svg" }).catch((error) => {
    place.textContent = `This figure could not be drawn: ${error}`;
  });
}
