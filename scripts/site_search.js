// The reading edition's search. site.py puts SECTIONS, the text of every page, before this.

const MOST_FOUND = 12;
const box = document.querySelector("search input");

// Sections that hold every word, with those first that have them in the heading or most often.
function find(words) {
  const scored = SECTIONS.map((section) => {
    const [heading, text] = [section.heading.toLowerCase(), section.text.toLowerCase()];
    const counts = words.map((word) => 10 * heading.includes(word) + text.split(word).length - 1);
    return { section, score: Math.min(...counts) };
  });
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
}

function entry({ page, heading, address, text }, word) {
  const item = document.createElement("li");
  const link = item.appendChild(document.createElement("a"));
  link.href = box.dataset.top + address;
  link.textContent = page === heading ? page : `${page}: ${heading}`;
  const start = Math.max(text.toLowerCase().indexOf(word) - 50, 0);
  item.appendChild(document.createElement("p")).textContent = `…${text.slice(start, start + 160)}…`;
  return item;
}

box.addEventListener("input", () => {
  const words = box.value.toLowerCase().match(/\S+/g) ?? [];
  const found = words.length ? find(words) : [];
  const entries = found.slice(0, MOST_FOUND).map(({ section }) => entry(section, words[0]));
  document.querySelector("#found").replaceChildren(...entries);
  const count = document.querySelector("#count");
  count.hidden = !words.length;
  count.textContent = `Sections found: ${found.length}.`;
});
