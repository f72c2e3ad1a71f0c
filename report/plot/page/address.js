// Keeps what the time plots show in the fragment of the page's address, as in
// #from=0.8&to=1.3&rail=CPU&quantity=current&log=1, so that it lasts through a reload
// and can be shared. The keys of a second run start with "2.", and so on.

/** @import {TimePlot} from "./timeline.js" */

/** @typedef {Record<string, string>} Settings those that differ from how a plot starts */

// Browsers ignore a page that changes its address many times a second.
const ADDRESS_DELAY_MS = 100;

/** @param {TimePlot[]} plots */
function readAddress(plots) {
  /** @type {Settings[]} */
  const settings = plots.map(() => Object.create(null));
  for (const [key, value] of new URLSearchParams(location.hash.slice(1))) {
    const [, number = "1", name] = key.match(/^(?:(\d+)\.)?(.*)$/s) ?? [];
    const own = settings[Number(number) - 1];
    // A key of no run, or one that repeats, goes where it will be refused.
    if (!own) settings[0][key] = value;
    else own[name in own ? `a second ${name}` : name] = value;
  }
  for (const [i, plot] of plots.entries()) plot.restore(settings[i]);
}

/** @param {TimePlot[]} plots */
function writeAddress(plots) {
  const pairs = plots.flatMap((plot, i) =>
    Object.entries(plot.settings()).map(([name, value]) => [i ? `${i + 1}.${name}` : name, value]),
  );
  const address = new URL(location.href);
  address.hash = String(new URLSearchParams(pairs));
  history.replaceState(null, "", address);
}

/**
 * Shows what the address asks for, and from then on keeps the two in step.
 * @param {TimePlot[]} plots which are on the page
 */
export function keepInAddress(plots) {
  let timer = 0;
  if (location.hash) readAddress(plots);
  addEventListener("hashchange", () => {
    clearTimeout(timer);
    readAddress(plots);
  });
  for (const plot of plots) {
    plot.changed = () => {
      clearTimeout(timer);
      timer = setTimeout(() => writeAddress(plots), ADDRESS_DELAY_MS);
    };
  }
}
