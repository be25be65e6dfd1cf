const childrenOf = (reflection) => reflection.children ?? [];
const withDescendants = (reflection) => [reflection, ...childrenOf(reflection).flatMap(withDescendants)];
const summaryOf = (reflection) =>
  (reflection?.comment ?? reflection?.signatures?.[0].comment)?.summary.map(({ text }) => text).join('');

/** The JSON that `npm run docs:api -- --json FILE` writes. */
export class ApiReference {
  private readonly byId;

  constructor(private readonly project) {
    this.byId = new Map(withDescendants(project).map((reflection) => [reflection.id, reflection]));
  }

  /** The exports, and the methods of policies, that have no doc comment of their own. */
  undocumented(): string[] {
    // TypeDoc lends a class the comment of the one that it extends.
    const hasComment = (reflection) =>
      summaryOf(reflection) && summaryOf(reflection) !== summaryOf(this.byId.get(reflection.extendedTypes?.[0].target));
    return [...this.allExports(), ...this.policyMethods()].filter((each) => !hasComment(each)).map(({ name }) => name);
  }

  /** A kind of policy has the type `PolicyKind<Behaviour, Setup>`, and its methods are those of `Behaviour`. */
  policyMethods() {
    return this.allExports()
      .filter(({ type }) => type?.name === 'PolicyKind')
      .map(({ type }) => this.byId.get(type.typeArguments[0].target))
      .flatMap(({ name, children }) => children.map((member) => ({ ...member, name: `${name}.${member.name}` })));
  }

  membersOf(entry: string, name: string): string[] {
    const module = this.project.children.find((child) => child.name === entry);
    const found = this.exportsOf(module).find((child) => child.name === name);
    return childrenOf(found.type?.declaration ?? found).map((member) => member.name);
  }

  private exportsOf(module) {
    return module.children
      .filter(({ name }) => name !== '<internal>')
      .map((child) => (child.variant === 'reference' ? this.byId.get(child.target) : child));
  }

  private allExports() {
    return this.project.children
      .flatMap((module) => this.exportsOf(module))
      .flatMap((child) => (child.name === 'isa' ? [child, ...this.exportsOf(child)] : [child]));
  }
}
