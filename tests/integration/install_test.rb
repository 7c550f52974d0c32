# frozen_string_literal: true

require_relative "test_helper"
require_relative "support/toy_ruby"

class InstallTest < IntegrationTest
  include ToyRuby

  # One installation serves every test. It is built from make dist's tarball, which is then deleted
  # with its build tree, so nothing can reach back into a checkout.
  def self.prefix
    @prefix ||= File.realpath(Dir.mktmpdir("yarv-prof-install")).tap do |prefix|
      Minitest.after_run { FileUtils.rm_rf(prefix) }
      yield prefix
    end
  end

  def prefix = self.class.prefix { install(_1) }
  def installed!(...) = run_command!("#{prefix}/bin/yarv-prof", ...)

  def install(prefix)
    run_command!("make", "-C", BUILD, "distdir", "distdir=#{path('source')}")
    options = { chdir: path("source"), timeout: 600 }
    run_command!("./configure", "--prefix=#{prefix}", "--disable-dependency-tracking", "CFLAGS=-O0",
                 **options)
    run_command!("make", "-j4", "install", **options)
    FileUtils.rm_rf(path("source"))
  end

  def complete(*words)
    source = "source #{prefix}/share/bash-completion/completions/yarv-prof; " \
             'COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _yarv_prof "$1"; echo "${COMPREPLY[*]}"'
    run_command!("bash", "-c", source, "bash", "#{prefix}/bin/yarv-prof", *words).split
  end

  def test_records_reports_and_plots
    write("app.rb", "def work = 1000.times { [] }\nwork\nGC.start\n")
    installed!("record", "--", ruby_path, "--disable-gems", "app.rb")
    assert_match(/^Object#work,1,/, installed!("report", "--by", "method", "--csv"))
    installed!("plot", "-o", "graphs")
    refute_empty Dir[path("graphs/*.png")]
  end

  def test_build_ruby_has_its_patches_and_the_recorder
    tree = toy_tree("3.4.7")
    env = { **home, "SKIP_PACKAGES" => "1" }
    result = run_command("#{prefix}/bin/yarv-prof", "build-ruby", "--source", tree, env: env)
    assert_match %r{patches/3.4/0001-\S+ does not apply}, result.err
    installed!("build-ruby", "--source", tree, "--stock", "--prefix", "stock", env: env)
    assert_equal VM_C, run_command!(path("stock/bin/ruby"))

    %w[patches src/format src/recorder src/mri src/integrations].each do |name|
      run_command!("diff", "-r", "#{ROOT}/#{name}", "#{prefix}/share/yarv-prof/#{name}")
    end
    run_command!("#{prefix}/share/yarv-prof/scripts/self-check", ruby_path)
  end

  def test_a_program_builds_against_the_library_with_pkg_config_alone
    write("main.c", <<~C)
      #include <stdio.h>
      #include <yarvprof.h>
      int main(void) { return puts(yp_mode_name(0)) < 0; }
    C
    flags = run_command!("pkg-config", "--cflags", "--libs", "yarvprof",
                         env: { "PKG_CONFIG_PATH" => "#{prefix}/lib/pkgconfig" })
    run_command!("cc", "-o", "main", "main.c", *flags.split)
    assert_equal "trace\n", run_command!(path("main"))
  end

  def test_the_man_page_has_every_command_and_option
    page = read("#{prefix}/share/man/man1/yarv-prof.1").gsub("\\-", "-")
    sections = page.scan(/^\.SS (\S+)\n(.*?)(?=^\.S[SH])/m).to_h
    assert_equal complete("help", ""), sections.keys
    assert_includes sections.keys, "build-ruby"
    sections.each do |command, text|
      assert_equal installed!(command, "--help").scan(/^  (?:-., | {4})(--[a-z-]+)/),
                   text.scan(/^\.TP\n\\fB(?:-., )?(--[a-z-]+)/)
    end
  end

  def test_completes_commands_options_and_choices
    assert_equal %w[record report], complete("re")
    assert_equal %w[--source --stock], complete("build-ruby", "--s")
    assert_equal %w[wall cpu], complete("report", "--clock", "")
    assert_equal %w[cpu], complete("report", "--clock", "=", "c")
    assert_empty complete("record", "--", "ruby", "--")
  end
end
