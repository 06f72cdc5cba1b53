"use client";

import { useEffect, useState } from "react";
import { runVerbs } from "../../verbs.js";

export default function Page() {
  const [results, setResults] = useState();
  useEffect(() => void runVerbs().then(setResults), []);
  return results && <output>{results}</output>;
}
