// The interface's words and number formats, in the chosen language.

import { computed } from "@preact/signals";
import { type Language, language } from "../preferences.js";
import type { Month } from "../table/trend.js";
import { en, type Words } from "./en.js";
import { vi } from "./vi.js";
import { zh } from "./zh.js";

const DICTIONARIES: Record<Language, Words> = { en, zh, vi };
export const LANGUAGE_NAMES: Record<Language, string> = { en: "English", zh: "中文", vi: "Tiếng Việt" };

export const words = computed(() => DICTIONARIES[language.value]);

const numbers = (options: Intl.NumberFormatOptions) => computed(() => new Intl.NumberFormat(language.value, options));
const months = (month: "short" | "long") =>
  computed(() => new Intl.DateTimeFormat(language.value, { year: "numeric", month, timeZone: "UTC" }));
const units = (unit: string) => numbers({ style: "unit", unit, unitDisplay: "long", maximumFractionDigits: 0 });

const formats = {
  whole: numbers({ maximumFractionDigits: 0 }),
  percent: numbers({ style: "percent" }),
  seconds: units("second"),
  minutes: units("minute"),
  short: months("short"),
  long: months("long"),
};

export const count = (value: number) => formats.whole.value.format(value);
export const percent = (share: number) => formats.percent.value.format(share);
export const megabytes = (bytes: number) => count(Math.max(1, bytes / 1e6));

export const duration = (seconds: number) =>
  seconds < 90 ? formats.seconds.value.format(Math.max(1, seconds)) : formats.minutes.value.format(seconds / 60);

export const monthName = (month: Month, length: "short" | "long" = "short") =>
  formats[length].value.format(Date.UTC(Math.floor(month / 12), month % 12));

/** A user's own labels stay as they are. */
export function labelName(label: string): string {
  const { labels } = words.value;
  return Object.hasOwn(labels, label) ? labels[label as keyof typeof labels] : label;
}
