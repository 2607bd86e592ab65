// A request's days are counted by the calendar of whoever files it.
"use strict";

document.addEventListener("formdata", ({ target, formData }) => {
  if (target.id === "request") formData.set("zone", -new Date().getTimezoneOffset());
}, true);
