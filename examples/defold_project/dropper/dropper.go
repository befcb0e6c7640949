components {
  id: "script"
  component: "/dropper/dropper.script"
}
embedded_components {
  id: "crates"
  type: "factory"
  data: "prototype: \"/crate/crate.go\"\n"
  ""
}
