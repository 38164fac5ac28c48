# Keep the tree out of docs_dir: a build without the plugin publishes all that lies there.
site_name: shop
docs_dir: .mkdocs
theme:
  name: material
  language: en
  font: false
  icon:
    logo: material/file-tree
  palette:
  - media: '(prefers-color-scheme: light)'
    scheme: default
    primary: black
    toggle:
      icon: material/weather-night
      name: Switch to dark
  - media: '(prefers-color-scheme: dark)'
    scheme: slate
    primary: black
    toggle:
      icon: material/weather-sunny
      name: Switch to light
extra:
  generator: false
plugins:
- context-tree:
    tree: context
    encoding: cp1252
    junit: [reports]
    repo_url: https://forgejo.example/team/shop
    mount: ''
    code_root: .
