import type { ComponentType } from "preact";
import { useEffect, useState } from "preact/hooks";
import { dragging } from "./drops.js";
import { LANGUAGE_NAMES, words } from "./i18n/index.js";
import { MeasurePanel } from "./measure/panel.js";
import { ModelChoice, ModelStatus } from "./model-status.js";
import { language, LANGUAGES, theme, THEMES } from "./preferences.js";
import { Problem } from "./problem.js";
import { view, VIEWS } from "./route.js";
import { TryView } from "./try/view.js";
import { Select } from "./ui/fields.js";
import { ErrorNotice } from "./ui/notice.js";

export function App() {
  const t = words.value;
  return (
    <div class={dragging.value ? "page dragging" : "page"}>
      <header>
        <div class="brand">
          <h1>
            <img src="icon.svg" alt="" width={28} height={28} /> undertone
          </h1>
          <p class="quiet screen-only">{t.app.tagline}</p>
        </div>
        <div class="preferences screen-only">
          <Select
            id="language"
            label={t.app.language}
            value={language.value}
            options={LANGUAGES.map((each) => [each, LANGUAGE_NAMES[each]])}
            onChange={(chosen) => (language.value = chosen)}
          />
          <Select
            id="theme"
            label={t.app.theme}
            value={theme.value}
            options={THEMES.map((each) => [each, t.app.themes[each]])}
            onChange={(chosen) => (theme.value = chosen)}
          />
        </div>
        <nav class="screen-only">
          {VIEWS.map((each) => (
            <a key={each} href={`#${each}`} aria-current={view.value === each ? "page" : undefined}>
              {t.app.views[each]}
            </a>
          ))}
        </nav>
      </header>
      <main>
        <ModelStatus />
        {view.value === "try" ? <TryView /> : <LazyFileView />}
      </main>
      <footer class="screen-only">
        <ModelChoice />
        <MeasurePanel />
      </footer>
    </div>
  );
}

function LazyFileView() {
  const [loaded, setLoaded] = useState<{ FileView: ComponentType } | Problem>();
  useEffect(() => {
    import("./file/view.js").then(setLoaded, () => {
      setLoaded(new Problem("page-incomplete"));
    });
  }, []);
  if (loaded instanceof Problem) return <ErrorNotice error={loaded} />;
  return loaded ? <loaded.FileView /> : null;
}
