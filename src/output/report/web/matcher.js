// What a search matches.

/**
 * The query is plain text if some name holds it, as `[unknown]` or `operator()`, and else a regular expression.
 * As in ripgrep's smart case, a capital letter makes the search exact.
 * @param {string} query
 * @param {string[]} names
 * @returns {{test: (name: string) => boolean, fault?: string}} `fault` says why it is no regular expression
 */
export function matcherFor(query, names) {
  const flags = /[A-Z]/.test(query.replace(/\\./g, "")) ? "" : "i";
  const literal = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);
  let pattern = literal;
  try {
    if (!names.some((name) => literal.test(name))) pattern = new RegExp(query, flags);
    return { test: (name) => pattern.test(name) };
  } catch (error) {
    return { test: () => false, fault: String(error).replace(/^.*: /s, "").toLowerCase() };
  }
}
