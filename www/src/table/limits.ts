export const MAX_FILE_MB = 100;
/** A workbook's XML is read as strings, and a browser's longest is about 512 MB. */
export const MAX_UNPACKED_MB = 400;
export const MAX_ROWS = 500_000;
export const MAX_COLUMNS = 500;
export const MAX_TOPICS = 20;
/** The filter lists only the largest groups. */
export const MAX_GROUPS = 500;
/** Excel reports a workbook with a longer cell as damaged. */
export const MAX_EXCEL_CELL = 32_767;
