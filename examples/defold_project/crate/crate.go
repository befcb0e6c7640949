components {
  id: "script"
  component: "/crate/crate.script"
}
components {
  id: "body"
  component: "/crate/crate.collisionobject"
}
