# frozen_string_literal: true

require_relative "test_helper"
require_relative "support/toy_ruby"

class BuildRubyTest < IntegrationTest
  include ToyRuby
  parallelize_me!

  WORK = "home/.cache/yarv-prof/3.4.99-yarv-prof"

  def setup = install_kit
  def build(...) = script("build-ruby", ...)
  def steps(...) = assert_success(build(...)).err.scan(/^(\w+ing) /).flatten
  def built(name = "3.4.99-yarv-prof") = run_command!(path("home/.rubies/ruby-#{name}/bin/ruby"))

  def assert_refused(pattern, *args, code: 1, **options)
    result = build(*args, **options)
    assert_match pattern, result.err
    assert_equal code, result.code
  end

  def test_builds_with_the_patches_and_the_recorder
    steps("--source", toy_tarball("3.4.99"), "--", "--enable-shared")
    assert_match(/\Ahook\nline 2\n.*\nring\n\z/m, built)
    assert_includes read("#{WORK}/obj/arguments").split, "--enable-shared"
    assert_equal "switch\n", read("#{WORK}/src/vm_opts.h")
    assert_equal RELEASED, File.mtime(path("#{WORK}/src/vm_opts.h"))
  end

  def test_stock_leaves_out_only_the_patches
    tree = toy_tree("3.4.99")
    steps("--source", tree)
    steps("--source=#{tree}", "--stock")
    assert_equal VM_C, built("3.4.99-stock")
    assert_equal read("#{WORK}/obj/arguments").lines.drop(1),
                 read("#{WORK.sub(/yarv-prof\z/, 'stock')}/obj/arguments").lines.drop(1)
  end

  def test_repeats_only_the_steps_whose_input_changed
    source = ["--source", toy_tarball("3.4.99")]
    compile = %w[Compiling Testing Installing Checking]
    assert_equal ["Unpacking", "Configuring", *compile], steps(*source)
    assert_empty steps(*source)

    write("kit/patches/3.4/0002-hook.patch", hook_patch("better hook"))
    File.rename(path("kit/src/recorder/ring/ring.c"), path("kit/src/recorder/ring/queue.c"))
    assert_equal compile, steps(*source)
    assert_equal ["better hook", "ring"], built.lines(chomp: true).grep_v(/line/)
    assert_equal ["Configuring", *compile], steps(*source, "--prefix", "elsewhere")
  end

  def test_a_failed_step_shows_its_log_and_is_resumed
    configure = CONFIGURE.sub("src=", "test -e #{path('ok')} || { echo no compiler; exit 1; }\n\\0")
    tarball = toy_tarball("3.4.99", "configure" => configure)
    assert_refused(/no compiler\n.*failed: Configuring.*\n.*build\.log/, "--source", tarball)
    write("ok", "")
    assert_equal "Configuring", steps("--source", tarball).first
  end

  def test_names_the_patch_that_does_not_apply_and_changes_nothing
    assert_refused(%r{patches/3.4/0002-hook.patch does not apply.*3\.4\.99.*\n.*3\.4\.9},
                   "--source", toy_tree("3.4.99", "vm.c" => "rewritten\n"))
    assert_equal "off\n", read("#{WORK}/src/vm_opts.h")
  end

  def test_applies_no_patch_with_fuzz
    assert_refused(/0002-hook.patch does not apply/,
                   "--source", toy_tree("3.4.99", "vm.c" => VM_C.sub("line 4", "changed")))
  end

  def test_a_ruby_that_fails_its_self_check_is_not_installed
    source = ["--source", toy_tarball("3.4.99")]
    steps(*source)
    write("kit/patches/3.4/0002-hook.patch", hook_patch("broken"))
    2.times { assert_refused(/^broken\n.*failed its self-check, so it was not installed/, *source) }
    assert_match(/\Ahook$/, built)
  end

  def test_names_what_the_system_lacks_before_it_downloads
    write("old/zstd.h", "#define ZSTD_VERSION_NUMBER 10308\n")
    write("old/limits.h", "#include_next <limits.h>\n#undef __GLIBC__\n")
    assert_refused(/\A.*without:\n  glibc 2.28 or later.*musl.*\n  the headers of zstd.*\n\z/,
                   "3.4", env: { "CPPFLAGS" => "-I#{path('old')}" })
    assert_refused(/without:\n  the program absent-cc\n\z/, "3.4", "--", "CC=absent-cc")
  end

  def test_a_series_is_its_newest_tested_release
    %w[4.0.5 3.4.9 3.3.11].each do |release|
      files = mirror_files(release)
      trust_the_tarball(release)
      serve(files) { steps(release[/\d+\.\d+/], mirror: _1) }
      assert_match(/\Ahook$/, built("#{release}-yarv-prof"))
    end
  end

  def test_refuses_a_wrong_version_or_source
    assert_refused(/'3.2.4'.* not supported.*\n.*3\.4 3\.3/, "3.2.4")
    assert_refused(/'3.1.0'.* not supported/, "--source", toy_tree("3.1.0"))
    assert_refused(/is Ruby 3.4.99, not 3.3/, "3.3", "--source", toy_tree("3.4.99"))
    assert_refused(/cannot read .*absent/, "--source", "absent")
    assert_refused(/is not Ruby's source/, "--source", write("page.tar.gz", "<html>"))
  end

  def test_refuses_a_prefix_that_cannot_work
    source = ["--source", toy_tree("3.4.99")]
    assert_refused(/cannot handle a space/, *source, "--prefix", "my ruby")
    assert_refused(/cannot write to/, *source, "--prefix", "#{write('file', '')}/ruby")
  end

  def test_bad_usage
    assert_refused(/unknown option --enable-shared.*after --/, "--enable-shared", code: 2)
    assert_refused(/--prefix needs a path/, "--prefix", code: 2)
    assert_refused(/one version/, "3.3", "3.4", code: 2)
  end

  def test_follows_the_nearest_ruby_version_file
    FileUtils.mkdir_p(path("app/lib"))
    ["3.3.9", "ruby-3.3.9\n", "3.3.9-yarv-prof\n", "\uFEFF\r\n 3.3.9\r\n\r\n"].each do |text|
      write("app/.ruby-version", text)
      assert_refused(/could not download Ruby 3\.3\.9\./, chdir: path("app/lib"))
    end
    write(".ruby-version", "jruby-9.4.8.0\n")
    assert_refused(/'jruby-9.4.8.0', from .*\.ruby-version, is not supported/)
    assert_refused(/could not download Ruby 4.0 or 3.4 or 3.3/, "newest")
    write(".ruby-version", "\r\n")
    assert_refused(/names no version/)
  end

  def test_downloads_and_verifies_a_release_once
    serve(mirror_files("3.4.99")) { |url| steps("3.4.99", mirror: url) }
    assert_match(/^hook$/, built)
    assert_empty steps("3.4.99")
  end

  def test_a_series_is_another_release_only_if_the_tested_one_cannot_be_had
    serve(mirror_files("3.4.99")) { |url| steps("3.4.99", mirror: url) }
    serve(mirror_files("3.4.9")) { assert_refused(/ruby-3.4.9.tar.gz/, "3.4", mirror: _1) }
    serve({}) { |url| assert_equal ["Downloading"], steps("3.4", mirror: url) }
  end

  def program(name, text) = File.chmod(0o755, write("bin/#{name}", "#!/bin/sh\n#{text}"))

  # An archive with Ruby 3.4 alone, and a curl that reaches no host.
  def fake_debian
    program("curl", "touch #{path('asked')}; exit 1")
    program("apt-cache", 'case "$*" in *ruby3.4) printf "Version: %s-1\n" 3.4.99 3.4.5 ;; esac')
    program("apt-get", <<~SH)
      case "$*" in
      indextargets*) echo file:/archive ;;
      *=3.4.5-1) cp #{toy_tarball('3.4.5')} ruby3.4_3.4.5.orig.tar.xz ;;
      esac
    SH
    { "PATH" => "#{path('bin')}:#{ENV.fetch('PATH')}", "RUBY_SOURCE_URL" => nil }
  end

  def test_a_checkout_on_debian_keeps_to_the_archive
    skip "this needs Debian" unless File.read("/etc/os-release").match?(/^ID=debian$/)
    write("kit/configure.ac", "")
    assert_match(/^Leaving out Ruby 4.0 3.3, .*^Ruby 3.4.5-yarv-prof is ready/m,
                 assert_success(build(env: fake_debian)).err)
    refute_path_exists path("asked")
  end

  def test_keeps_no_download_that_it_cannot_verify
    files = mirror_files("3.4.99")
    serve(files.except("/index.txt")) { assert_refused(/cannot verify/, "3.4.99", mirror: _1) }
    files["/3.4/ruby-3.4.99.tar.gz"] += "x"
    serve(files) { assert_refused(/damaged.*\n *expected SHA-256/, "3.4.99", mirror: _1) }
    assert_empty Dir[path("home/.cache/yarv-prof/downloads/ruby-*")]
  end

  def test_trusts_its_own_checksum_over_the_mirrors
    serve(mirror_files("3.4.9")) { assert_refused(/expected SHA-256 7bb4d4f5/, "3.4", mirror: _1) }
  end

  def test_a_failed_download_gives_the_cause_and_the_ways_out
    serve({}) { assert_refused(/404.*RUBY_SOURCE_URL.*--source/m, "3.4.99", mirror: _1) }
  end
end
