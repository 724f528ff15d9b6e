"use strict";
// Every frame is drawn already, in a <template>. This script only chooses which one is on show.
const slider = document.getElementById("gain");
const captions = document.getElementById("captions");
const choices = [...document.querySelectorAll("#networks input")];
const networks = [...document.querySelectorAll(".network")];
const positions = networks.map((network) => network.dataset.opening);
let current = 0;
let enlarged = null;

function show() {
  const network = networks[current];
  const frame = network.querySelectorAll("template")[slider.value];
  const pictures = frame.content.cloneNode(true).querySelectorAll(".picture");
  network.querySelectorAll(".picture").forEach((picture, k) => picture.replaceWith(pictures[k]));
  network.querySelectorAll("h2 button").forEach((button, k) => button.setAttribute("aria-pressed", k === enlarged));
  document.getElementById("value").textContent = frame.dataset.gain;
  document.getElementById("account").textContent = frame.dataset.account;
  slider.setAttribute("aria-valuetext", frame.dataset.gain);
  positions[current] = slider.value;
}

function choose(index) {
  current = index;
  choices[index].checked = true;
  networks.forEach((network, k) => (network.hidden = k !== index));
  slider.max = networks[index].querySelectorAll("template").length - 1;
  slider.value = positions[index];
  show();
}

function enlarge(view) {
  enlarged = view === enlarged ? null : view;
  show();
  window.scrollTo(0, 0);
}

function step(count) {
  slider.stepUp(count);
  show();
}

// A presenter's remote control sends Page Up and Page Down.
const keys = {
  arrowleft: () => step(-1),
  arrowright: () => step(1),
  pageup: () => step(-1),
  pagedown: () => step(1),
  n: () => choose((current + 1) % networks.length),
  c: () => captions.click(),
  escape: () => enlarge(null),
};

networks.forEach((network) =>
  network.querySelectorAll("h2 button").forEach((button, k) => {
    button.addEventListener("click", () => enlarge(k));
    keys[k + 1] = () => enlarge(k);
  }),
);
choices.forEach((choice, k) => choice.addEventListener("change", () => choose(k)));
slider.addEventListener("input", show);
document.addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  if (action && !event.ctrlKey && !event.altKey && !event.metaKey) {
    event.preventDefault();
    action();
  }
});
choose(0);
