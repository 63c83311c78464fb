// Adds up the estimates report, which has a row for each hour of each day.
import type { EstimateRow } from "../../api/types.gen";

export interface EstimateSum {
  /** A date, or an hour such as "09:00". */
  name: string;
  orders: number;
  errorSeconds: number;
  lateSeconds: number;
  rangeSeconds: number;
  inTimeShare: number;
}

/** Each mean is weighted by its row's orders. There must be some. */
export function sumOf(name: string, rows: EstimateRow[]): EstimateSum {
  const total = (of: (row: EstimateRow) => number): number => rows.reduce((sum, row) => sum + of(row), 0);
  const orders = total((row) => row.orders);
  return {
    name,
    orders,
    errorSeconds: total((row) => row.errorSecondsMean * row.orders) / orders,
    lateSeconds: total((row) => row.lateSecondsMean * row.orders) / orders,
    rangeSeconds: total((row) => row.rangeSecondsMean * row.orders) / orders,
    inTimeShare: total((row) => row.inTime) / orders,
  };
}

export type Grouping = "hour" | "day";

export function sumsBy(grouping: Grouping, rows: EstimateRow[]): EstimateSum[] {
  const nameOf = (row: EstimateRow): string =>
    grouping === "day" ? row.date : `${String(row.hour).padStart(2, "0")}:00`;
  const names = [...new Set(rows.map(nameOf))].sort();
  const rowsOf = (name: string): EstimateRow[] => rows.filter((row) => nameOf(row) === name);
  return names.map((name) => sumOf(name, rowsOf(name)));
}
