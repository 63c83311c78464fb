// Fields that edit one property of a record, for the settings and the tariffs.
import type { JSX } from "preact";
import { type Phrase, t } from "../../shared/text";
import { Button, Check, Field, Table } from "../../shared/ui";

export type Kind = "number" | "seconds" | "text" | "time" | "check";

export type Spec<Row> = [key: keyof Row, name: Phrase, kind: Kind];

export function Property<Row>({
  row,
  spec: [key, name, kind],
  bare,
  onChange,
}: {
  row: Row;
  spec: Spec<Row>;
  bare?: boolean;
  onChange(row: Row): void;
}): JSX.Element {
  const set = (value: unknown): void => onChange({ ...row, [key]: value });
  const label = t(name);
  const value = row[key];
  switch (kind) {
    case "check":
      return <Check label={label} bare={bare} checked={Boolean(value)} onChange={set} />;
    case "number":
      return (
        <Field
          label={label}
          bare={bare}
          type="number"
          value={Number(value ?? 0)}
          onChange={(text) => set(Number(text))}
        />
      );
    case "seconds":
      return (
        <Field
          label={label}
          bare={bare}
          type="number"
          value={value ? Number.parseFloat(String(value)) : ""}
          onChange={(text) => set(text ? `${Number(text)}s` : undefined)}
        />
      );
    default:
      return <Field label={label} bare={bare} type={kind} value={String(value ?? "")} onChange={set} />;
  }
}

export function Properties<Row>({
  row,
  specs,
  onChange,
}: {
  row: Row;
  specs: Spec<NoInfer<Row>>[];
  onChange(row: NoInfer<Row>): void;
}): JSX.Element {
  return (
    <div class="grid">
      {specs.map((spec) => (
        <Property key={spec[1]} row={row} spec={spec} onChange={onChange} />
      ))}
    </div>
  );
}

interface ListProps<Row> {
  rows: Row[];
  specs: Spec<Row>[];
  /** A first column of the caller's own. */
  lead?: [heading: string, cell: (row: Row, onChange: (row: Row) => void) => JSX.Element];
  add: [name: string, withOneMore: () => Row[]];
  onChange(rows: Row[]): void;
}

export function ListEditor<Row>({ rows, specs, lead, add, onChange }: ListProps<Row>): JSX.Element {
  type Column = [heading: string, cell: (row: Row, index: number) => JSX.Element];
  const replaceAt = (index: number) => (row: Row) => onChange(rows.with(index, row));
  const columns: Column[] = [];
  if (lead) {
    const [heading, cell] = lead;
    columns.push([heading, (row, index) => cell(row, replaceAt(index))]);
  }
  for (const spec of specs) {
    const [, name] = spec;
    columns.push([t(name), (row, index) => <Property bare row={row} spec={spec} onChange={replaceAt(index)} />]);
  }
  const [itemName, withOneMore] = add;
  const remove = (_: Row, index: number): JSX.Element => (
    <Button kind="quiet close" title={t("Remove")} onClick={() => onChange(rows.toSpliced(index, 1))}>
      ×
    </Button>
  );
  return (
    <div class="editor stack">
      {rows.length > 0 && <Table rows={rows} columns={[...columns, ["", remove]]} />}
      <div>
        <Button onClick={() => onChange(withOneMore())}>{`+ ${itemName}`}</Button>
      </div>
    </div>
  );
}
