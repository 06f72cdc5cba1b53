export const MAX_FILE_MB = 100;
/** The reader enforces it. This copy is for the invitation, which is shown before the reader is fetched. */
export const MAX_ROWS = 500_000;
/** A saved report holds its file's texts, and more. */
export const MAX_REPORT_MB = 500;
export const MAX_TOPICS = 20;
/** In characters. The engine enforces it for topics; this copy lets the page say so before it starts. */
export const MAX_NAME = 200;
/** The filter lists only the largest groups. */
export const MAX_GROUPS = 500;
/** The engine enforces it. This copy keeps columns of free text from being offered as labels. */
export const MAX_LABELS = 256;
export const MAX_TAUGHT_MB = 64;
