// Form controls with their labels.

import type { Signal } from "@preact/signals";
import type { ComponentChildren, TargetedEvent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Labelled {
  id: string;
  label: string;
}

interface SelectProps<Value> extends Labelled {
  value: Value;
  options: [value: Value, text: string][];
  onChange: (value: Value) => void;
}

export function Select<Value>({ id, label, value, options, onChange }: SelectProps<Value>) {
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        value={options.findIndex(([each]) => each === value)}
        onChange={({ currentTarget }) => {
          const chosen = options[currentTarget.selectedIndex];
          if (chosen) onChange(chosen[0]);
        }}
      >
        {options.map(([, text], index) => (
          <option key={index} value={index}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

interface TextProps extends Labelled {
  state: Signal<string>;
  /** Left out, the field has one line. */
  rows?: number;
  placeholder?: string;
  hint?: string;
  maxLength?: number;
}

/** Until an input method commits, a field holds pinyin or Telex keystrokes. `state` never does. */
export function TextField({ id, label, state, rows, placeholder, hint, maxLength }: TextProps) {
  const field = useRef<HTMLInputElement & HTMLTextAreaElement>(null);
  const { value } = state;
  // Not a `value` property, which each render would write over a composition.
  useLayoutEffect(() => {
    if (field.current && field.current.value !== value) field.current.value = value;
  }, [value]);

  function commit(event: TargetedEvent<HTMLInputElement | HTMLTextAreaElement>) {
    if (!(event instanceof InputEvent && event.isComposing)) state.value = event.currentTarget.value;
  }
  const props = {
    id,
    placeholder,
    maxLength,
    ref: field,
    dir: "auto" as const,
    onInput: commit,
    // In lower case, since browsers have no `oncompositionend` property from which Preact could tell the event's name.
    oncompositionend: commit,
    "aria-describedby": hint && `${id}-hint`,
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {rows ? <textarea rows={rows} {...props} /> : <input type="text" {...props} />}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface CheckboxProps extends Labelled {
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ id, label, checked, onChange }: CheckboxProps) {
  return (
    <label class="check">
      <input
        id={id}
        type="checkbox"
        checked={checked}
        onChange={({ currentTarget }) => {
          onChange(currentTarget.checked);
        }}
      />
      {label}
    </label>
  );
}

interface FileProps {
  id: string;
  accept: string;
  primary?: boolean;
  disabled?: boolean;
  onPick: (file: File) => void;
  children: ComponentChildren;
}

export function FileButton({ id, accept, primary, disabled, onPick, children }: FileProps) {
  return (
    <label class={primary ? "button primary" : "button"}>
      <input
        id={id}
        class="unseen"
        type="file"
        accept={accept}
        disabled={disabled}
        onChange={({ currentTarget }) => {
          const file = currentTarget.files?.[0];
          // So that the same file can be picked again.
          currentTarget.value = "";
          if (file) onPick(file);
        }}
      />
      {children}
    </label>
  );
}
