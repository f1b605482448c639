// Opening an example or a file, and asking when a map can be read in several ways.

import { $, make, pack } from "./page.js";

async function chosenFile(id) {
  const [file] = $(id).files;
  return file ? { name: file.name, data: await pack(file) } : null;
}

/** `open` and `usePhoto` reject with what went wrong. */
export function setUpOpener({ examples, readings, names }, open, usePhoto) {
  const ways = [{ name: "Automatic", kind: "auto" }, { name: "A photo", kind: "photo" }, ...readings];
  $("reading").append(...ways.map(({ name }, at) => new Option(name, at)));

  function show(problem = "", choices = []) {
    $("problem").textContent = problem;
    $("choices").replaceChildren(
      ...choices.map((way) =>
        make(
          "button",
          { onclick: () => upload(way) },
          make("img", { src: `data:image/png;base64,${way.picture}`, alt: "" }),
          way.name,
          make("small", {}, way.classes.map((id) => names[id]).join(", ")),
        ),
      ),
    );
    $("opener").showModal();
  }

  // The dialog closes while the work runs, so that its progress and its Stop can be reached.
  function attempt(work) {
    $("opener").close();
    work().catch((error) => error.message !== "stopped" && show(error.message, error.choices));
  }

  function upload({ kind, zero_based }) {
    attempt(async () => {
      const [file, legend] = [await chosenFile("file"), await chosenFile("legend")];
      if (!file) throw new Error("Choose a file first.");
      await open({ upload: { file, legend, kind, zero_based, fov: $("fov").valueAsNumber || null } });
    });
  }

  $("examples").append(
    ...examples.map((example) => make("button", { onclick: () => attempt(() => open({ example })) }, example.replace("-", " "))),
  );
  $("upload").onsubmit = (event) => (event.preventDefault(), upload(ways[$("reading").value]));
  $("photo").onchange = () =>
    attempt(async () => {
      const photo = await chosenFile("photo");
      $("photo").value = "";
      await usePhoto(photo);
    });
  $("show-open").onclick = () => show();
}
