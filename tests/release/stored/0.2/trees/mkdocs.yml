site_name: Fictional shops
theme: {name: material, font: false}
plugins:
  - context-tree: {tree: web/context, mount: web}
  - context-tree: {tree: till/context, mount: till}
