// What a search matches.

/**
 * A name matches if it holds the text as it is, or matches it as a regular expression.
 * As in ripgrep's smart case, a capital letter makes the search exact.
 * @param {string} query
 * @returns {{test: (name: string) => boolean, isPattern: boolean}}
 */
export function matcherFor(query) {
  const flags = /[A-Z]/.test(query.replace(/\\./g, "")) ? "" : "i";
  const literal = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);
  try {
    const pattern = new RegExp(query, flags);
    return { test: (name) => pattern.test(name) || literal.test(name), isPattern: true };
  } catch {
    return { test: (name) => literal.test(name), isPattern: false };
  }
}
