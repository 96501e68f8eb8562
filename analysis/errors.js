// The rows of an `errors` entry. Users' text only ever becomes textContent.
for (const source of document.querySelectorAll("script.errors")) {
  const { file, rows, predictions, lists } = JSON.parse(source.textContent);
  const part = (selector) => source.parentNode.querySelector(selector);
  const step = 25;
  let most = step;
  const show = () => {
    const list = lists[part("select").selectedIndex];
    const words = part("input").value.toLowerCase().split(/\s+/);
    const found = list.items
      .map(([row, prediction, wrong, runs]) => [...rows[row], predictions[prediction], `${wrong} of ${runs}`])
      .filter((fields) => words.every((word) => fields.slice(0, 5).some((field) => field.toLowerCase().includes(word))));
    part("tbody").replaceChildren();
    for (const fields of found.slice(0, most)) {
      const line = part("tbody").insertRow();
      for (const field of fields) line.insertCell().textContent = field;
    }
    const lacking = list.items.length < list.size ? ` The page has only ${list.items.length}; all are in ${file}.` : "";
    part("output").textContent = `${found.length} of ${list.size} rows.${lacking}`;
    part("button").hidden = found.length <= most;
  };
  for (const list of lists) part("select").add(new Option(`${list.title} (${list.size})`));
  part("select").oninput = part("input").oninput = () => {
    most = step;
    show();
  };
  part("button").onclick = () => {
    most += 4 * step;
    show();
  };
  show();
}
