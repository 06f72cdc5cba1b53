// The interface's words and number formats, in the chosen language.

import { computed } from "@preact/signals";
import type { Grain, Period } from "undertone";
import { type Language, language } from "../preferences.js";
import { en, type Words } from "./en.js";
import { vi } from "./vi.js";
import { zh } from "./zh.js";

const DICTIONARIES: Record<Language, Words> = { en, zh, vi };
export const LANGUAGE_NAMES: Record<Language, string> = { en: "English", zh: "中文", vi: "Tiếng Việt" };

export const words = computed(() => DICTIONARIES[language.value]);

const numbers = (options: Intl.NumberFormatOptions) => computed(() => new Intl.NumberFormat(language.value, options));
const dates = (month: "short" | "long", day?: "numeric") =>
  computed(() => new Intl.DateTimeFormat(language.value, { year: "numeric", month, day, timeZone: "UTC" }));
const units = (unit: string) => numbers({ style: "unit", unit, unitDisplay: "long", maximumFractionDigits: 0 });

const formats = {
  whole: numbers({ maximumFractionDigits: 0 }),
  percent: numbers({ style: "percent" }),
  seconds: units("second"),
  minutes: units("minute"),
  month: { short: dates("short"), long: dates("long") },
  day: { short: dates("short", "numeric"), long: dates("long", "numeric") },
};

export const count = (value: number) => formats.whole.value.format(value);
export const percent = (share: number) => formats.percent.value.format(share);
export const megabytes = (bytes: number) => count(Math.max(1, bytes / 1e6));

const languages = computed(() => new Intl.DisplayNames(language.value, { type: "language" }));
export const languageName = (code: string) => languages.value.of(code);

export const duration = (seconds: number) =>
  seconds < 90 ? formats.seconds.value.format(Math.max(1, seconds)) : formats.minutes.value.format(seconds / 60);

type Length = "short" | "long";

export const dayName = (iso: string, length: Length = "short") => formats.day[length].value.format(new Date(iso));

/** A week goes by its first day. */
export const periodName = ({ start }: Period, grain: Grain, length: Length = "short") =>
  grain === "month" ? formats.month[length].value.format(new Date(start)) : dayName(start, length);

/** A user's own labels stay as they are. */
export function labelName(label: string): string {
  const { labels } = words.value;
  return Object.hasOwn(labels, label) ? labels[label as keyof typeof labels] : label;
}
