import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { CommentBox } from "./comment-box";

createRoot(document.getElementById("app") as HTMLElement).render(
  <StrictMode>
    <CommentBox />
  </StrictMode>,
);
