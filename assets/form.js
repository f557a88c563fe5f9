// What the controls show. A button sends this, and a drawing that arrives late must not overwrite it.
(() => {
  const shown = {}; // for each part of the page, each control's value by its parameter
  const changed = new Set(); // since the latest drawing was asked for

  const values = () => Object.assign({}, ...Object.values(shown));

  function* controlsIn(children) {
    for (const child of [children].flat(Infinity)) {
      if (child?.props?.id?.parameter) yield child.props;
      else if (child?.props?.children) yield* controlsIn(child.props.children);
    }
  }

  // The DOM is a few keys ahead of what Dash has passed on.
  function typedIn({ parameter, effect }) {
    const field = document.activeElement;
    return isTyping() && field.id === JSON.stringify({ effect, parameter }) ? field.value : undefined;
  }

  const isTyping = () => document.activeElement.matches(".mantine-TextInput-input, .mantine-Textarea-input");

  window.microdash.form = {
    values,
    isTyping,
    forgetChanges: () => changed.clear(),

    // False if the control only reports the value that it was drawn with.
    change(parameter, value) {
      const part = Object.values(shown).find((own) => parameter in own);
      if (!part || JSON.stringify(part[parameter]) === JSON.stringify(value)) return false;
      part[parameter] = value;
      changed.add(parameter);
      return true;
    },

    // Takes a newly drawn part, and writes into it what the user has entered meanwhile.
    adopt(part, children) {
      const before = values();
      shown[part] = {};
      for (const control of controlsIn(children)) {
        const { parameter } = control.id;
        if (changed.has(parameter)) control.value = before[parameter];
        shown[part][parameter] = control.value ?? null;
        const typed = typedIn(control.id);
        if (typed !== undefined && typed !== before[parameter]) control.value = typed;
      }
    },
  };
})();
