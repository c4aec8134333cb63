export const cardOf = (name, fields = {}) => ({
  ...{ name, state: "FREE_SPACE", holder: "task", mode: "position", usesPolicy: false, drains: false },
  ...{ exits: [], while: [], moves: [], tries: 1, otherwise: "hold", resumeAt: name, ...fields },
});

export const planOf = (cards, fields = {}) => ({
  cards,
  preconditions: [],
  success: [],
  failure: [],
  ...fields,
});
