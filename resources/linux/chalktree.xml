<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-chalktree">
    <comment>Chalktree project</comment>
    <comment xml:lang="zh_CN">Chalktree 项目</comment>
    <icon name="chalktree"/>
    <glob pattern="*.chalktree"/>
  </mime-type>
</mime-info>
