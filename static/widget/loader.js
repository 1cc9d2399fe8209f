// The script that a site's pages load. It draws the button; the chat itself loads when it is wanted.
(async () => {
  const script = document.currentScript;
  const server = new URL(script.src).origin;
  const api = `${server}/api/v1/sites/${encodeURIComponent(script.dataset.site)}`;
  const wasOpenKey = `depthaware:${script.dataset.site}:open`;
  const BUBBLE = "M21 12a8.5 8.5 0 0 1-12.4 7.5L3.5 21l1.5-4.8A8.5 8.5 0 1 1 21 12Z";
  const CHEVRON = "m6 9 6 6 6-6";
  // Important rules of a shadow root beat even the page's important ones.
  const STYLES = `
    :host { all: initial !important; position: fixed !important; z-index: 2147483000 !important;
      color-scheme: inherit !important; direction: ltr !important; }
    :host::before, :host::after { display: none !important; }
    @media print { :host { display: none !important; } }
    svg { width: 20px; height: 20px; fill: none; stroke: currentColor; stroke-width: 2;
      stroke-linecap: round; stroke-linejoin: round; }
    #launcher { position: fixed; right: 20px; bottom: calc(20px + env(safe-area-inset-bottom)); display: grid;
      place-items: center; width: 56px; height: 56px; padding: 0; border: 1px solid transparent; border-radius: 50%;
      background: var(--brand); color: var(--on-brand); box-shadow: 0 4px 16px #0004; cursor: pointer; }
    #launcher svg { width: 26px; height: 26px; }
    #launcher:hover { filter: brightness(1.1); }
    #launcher:focus-visible { outline: 2px solid #000; outline-offset: 2px; box-shadow: 0 0 0 6px #fff; }
    #launcher[aria-busy="true"] { cursor: progress; }`;

  // An event that bubbled would set off the page's own keyboard shortcuts.
  const KEPT_IN = ["keydown", "keypress", "keyup", "input", "paste"];

  async function fetchSite() {
    const response = await fetch(api, { credentials: "omit", referrerPolicy: "origin" });
    const reply = await response.json();
    if (!response.ok) throw new Error(reply.error.message);
    return reply;
  }

  /** Black or white, whichever has more contrast with this colour. */
  function inkOn(colour) {
    const channels = colour.match(/\w\w/g).map((pair) => parseInt(pair, 16) / 255);
    const [r, g, b] = channels.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.179 ? "#000" : "#fff";
  }

  function icon(outline) {
    const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    svg.setAttribute("viewBox", "0 0 24 24");
    svg.ariaHidden = "true";
    path.setAttribute("d", outline);
    svg.append(path);
    return svg;
  }

  /** A constructed sheet needs nothing of the page's Content-Security-Policy. */
  function addStyles(root, text) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  }

  /** Storage throws where the browser blocks it. */
  function attempt(action) {
    try {
      return action();
    } catch {
      return null;
    }
  }

  function mount(site) {
    const host = document.createElement("depthaware-chat");
    const root = host.attachShadow({ mode: "open" });
    const launcher = Object.assign(document.createElement("button"), { id: "launcher", ariaHasPopup: "dialog" });
    const show = (isOpen) => {
      Object.assign(launcher, { ariaExpanded: isOpen, ariaLabel: `Chat: ${site.name}` });
      launcher.replaceChildren(icon(isOpen ? CHEVRON : BUBBLE));
    };
    const onToggle = (isOpen) => {
      show(isOpen);
      attempt(() => (isOpen ? sessionStorage.setItem(wasOpenKey, "yes") : sessionStorage.removeItem(wasOpenKey)));
    };
    addStyles(root, `${STYLES} #launcher, .widget { --brand: ${site.colour}; --on-brand: ${inkOn(site.colour)}; }`);
    show(false);
    root.append(launcher);
    for (const name of KEPT_IN) root.addEventListener(name, (event) => event.stopPropagation());
    document.body.append(host);
    return { site, script, api, root, launcher, onToggle, icon, addStyles, attempt };
  }

  function listen(widget) {
    const { site, launcher } = widget;
    let loading;
    const load = () => (loading ??= import(`${server}/widget/${site.version}/widget/chat.js`).then((it) => it.start(widget)));
    const withChat = async (action) => {
      launcher.ariaBusy = "true";
      try {
        action(await load());
      } catch (error) {
        loading = null;
        console.error(`depthaware: the chat did not load. ${error.message}`);
      }
      launcher.ariaBusy = null;
    };
    launcher.onclick = () => withChat((chat) => chat.toggle());
    launcher.addEventListener("pointerenter", () => withChat(() => {}), { once: true });
    document.addEventListener("click", (event) => {
      const opener = event.target.closest?.("[data-depthaware-open]");
      if (!opener) return;
      event.preventDefault();
      withChat((chat) => chat.open(opener));
    });
    if (attempt(() => sessionStorage.getItem(wasOpenKey))) withChat((chat) => chat.resume());
  }

  try {
    const site = await fetchSite();
    if (!document.body) await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
    if (!document.querySelector("depthaware-chat")) listen(mount(site));
  } catch (error) {
    console.error(`depthaware: no chat here. ${error.message} Is ${location.origin} one of the site's origins?`);
  }
})();
