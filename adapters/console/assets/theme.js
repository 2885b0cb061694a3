import { toast } from "./dialogs.js";
import { iconButton } from "./icons.js";

const THEMES = ["system", "light", "dark"];

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "system";

export const themeButton = iconButton("theme", "Change the theme", () => {
  const next = THEMES[(THEMES.indexOf(root.dataset.theme ?? "") + 1) % THEMES.length];
  root.dataset.theme = next;
  localStorage.setItem("theme", next);
  toast(`Theme: ${next}`);
});
