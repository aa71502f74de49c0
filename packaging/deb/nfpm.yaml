# packaging/release sets the variables, and runs nfpm in the project's folder.
name: mayi
version: ${VERSION}
arch: ${ARCH}
section: admin
priority: optional
maintainer: ${MAINTAINER}
homepage: https://github.com/mayi/mayi
license: MIT
description: |-
  email approval bridge for unattended agents
  An agent asks whether it may do something, a person answers by replying to a
  mail, and every failure denies.
depends: [adduser, ca-certificates]
umask: 0o022
contents:
  - {src: "${STAGE}/mayi", dst: /usr/bin/mayi, expand: true, file_info: {mode: 0o755}}
  - {src: packaging/deb/mayi-admin, dst: /usr/sbin/mayi-admin, file_info: {mode: 0o755}}
  - {src: packaging/mayi.service, dst: /lib/systemd/system/mayi.service}
  - {src: "${STAGE}/completions/mayi.bash", dst: /usr/share/bash-completion/completions/mayi, expand: true}
  - {src: "${STAGE}/completions/mayi.fish", dst: /usr/share/fish/vendor_completions.d/mayi.fish, expand: true}
  - {src: "${STAGE}/completions/mayi.zsh", dst: /usr/share/zsh/vendor-completions/_mayi, expand: true}
  - {src: "${STAGE}/LICENSES", dst: /usr/share/doc/mayi/copyright, expand: true}
  - {src: "${MANUAL}", dst: /usr/share/doc/mayi, type: tree, expand: true}
  - {src: packaging/alerts.yml, dst: /usr/share/mayi/alerts.yml}
scripts:
  postinstall: packaging/deb/postinst
  preremove: packaging/deb/prerm
  postremove: packaging/deb/postrm
