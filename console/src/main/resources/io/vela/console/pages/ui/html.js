import htm from "htm";
import { h } from "preact";

/** Builds elements. Whatever is put into a template stays text or a value, and is never parsed as markup. */
export const html = htm.bind(h);
