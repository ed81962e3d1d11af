title: fairnb
author: the fairnb authors
copyright: "2027"
exclude_patterns: [book/_generated, book/static]

# `fairnb build` runs the notebooks with papermill first. Jupyter Book's own
# runner exits 0 on a failed cell, and its cache misses changes to helpers.
execute:
  execute_notebooks: "off"

# Set url to https://github.com/OWNER/REPOSITORY, and each chapter gets Binder
# and Colab buttons. See book/manual/publishing.md.
repository:
  url: ""
  branch: main

# With true, a chapter that you cut from _toc.yml is neither run nor missed.
only_build_toc_files: false

sphinx:
  recursive_update: true
  config:
    # Jupyter Book's own list, less Thebe, which would load from outside.
    extensions:
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_click
      - fairnb.builder.extensions
    # The reference pages. A name in backticks links to its entry, if any.
    default_role: py:obj
    add_module_names: false
    autodoc_default_options:
      members: true
      # scikit-learn adds these to every estimator.
      exclude-members: set_fit_request, set_predict_request, set_predict_proba_request, set_score_request
    autodoc_inherit_docstrings: false
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    napoleon_attr_annotations: false
    napoleon_use_ivar: true
    # No smart dashes, which would spoil every --option.
    smartquotes_action: qe
    toc_object_entries_show_parents: hide
    html_title: fairnb
    html_static_path: [book/static]
    html_css_files: [fairnb.css]
    html_js_files: [[fairnb.js, {defer: defer}]]
    html_context:
      default_mode: auto
    html_theme_options:
      # Without this, the phone menu is dead and the search box is doubled.
      navbar_persistent: []
      # The menu lists only pages. Without this, drawing it on each page
      # copies every heading of the book, and then drops them.
      collapse_navbar: true
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
    # A local copy, so that the site asks nothing of any other host.
    mathjax_path: mathjax/tex-svg-full.js
    mathjax3_config:
      options:
        # The menu would fetch other renderers, which are not bundled.
        enableMenu: false
    myst_heading_anchors: 3
    nb_render_markdown_format: myst
