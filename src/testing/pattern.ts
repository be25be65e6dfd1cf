import { InputError } from '../base/errors.ts';
import type { FieldValue } from '../engine/message.ts';
import { PortSelector } from '../observe/trace/port-path.ts';
import type { TracedMessage } from '../observe/trace/traced-message.ts';

const PATTERN = /^(?:(\S+?)\s*->\s*([^\s:]+)\s*(?::|$))?\s*([\w*-]+(?=\s|$))?((?:\s*[\w.-]+=\S+)*)$/;

/** Throws for a name that picks no port, since a misspelt one would look like silence. */
export type NameCheck = (name: string) => void;

/** A list matches if it holds the value. */
function holds(value: FieldValue | undefined, wanted: string): boolean {
  if (typeof value === 'object') return value.includes(Number(wanted));
  return typeof value === 'number' ? value === Number(wanted) : value !== undefined && String(value) === wanted;
}

/** Such as `cu -> l1v: Read kind=load`. The route, the type and the fields are each optional. */
export class Pattern {
  private readonly from: PortSelector;
  private readonly to: PortSelector;
  private readonly type: string;
  private readonly fields: readonly (readonly string[])[];

  constructor(text: string, checkName?: NameCheck) {
    const match = PATTERN.exec(text.trim());
    if (!match) throw new InputError(`"${text}" is not a pattern, such as "cu -> l1v: Read kind=load"`);
    const [, from = '*', to = '*', type = '*', fields] = match;
    this.from = new PortSelector(from);
    this.to = new PortSelector(to);
    this.type = type;
    this.fields = (fields.match(/\S+/g) ?? []).map((field) => field.split('='));
    for (const name of [from, to]) if (name !== '*') checkName?.(name);
  }

  matches({ from, to, type, kernel, fields }: TracedMessage): boolean {
    return (
      (this.type === '*' || this.type === type) &&
      this.from.matches(from) &&
      this.to.matches(to) &&
      this.fields.every(([key, wanted]) => holds(key === 'kernel' ? kernel : fields[key], wanted))
    );
  }
}
