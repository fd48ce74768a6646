const box = document.querySelector("#map input"), answer = document.querySelector("#map output");
const chart = document.querySelector("#map svg"), dots = [...chart.querySelectorAll("g")];
const wordOf = dot => dot.textContent.toLowerCase();
function search() {
  const typed = box.value.trim().toLowerCase();
  const exact = dots.find(dot => wordOf(dot) === typed);
  const near = exact ? JSON.parse(exact.dataset.near) : [];
  const hits = exact ? [exact] : dots.filter(dot => typed && wordOf(dot).startsWith(typed));
  chart.classList.toggle("searching", hits.length > 0);
  for (const dot of dots) {
    dot.classList.toggle("hit", hits.includes(dot));
    dot.classList.toggle("near", near.includes(dot.textContent));
  }
  chart.append(...hits);
  answer.textContent = exact ? `Nearest: ${near.join(", ")}` : typed ? `${hits.length} on the map` : "";
  const frame = chart.parentElement;
  if (hits.length) frame.scrollLeft += hits[0].getBoundingClientRect().left - frame.clientWidth / 2;
}
box.addEventListener("input", search);
chart.addEventListener("click", event => {
  box.value = event.target.closest("g")?.textContent ?? "";
  search();
});
