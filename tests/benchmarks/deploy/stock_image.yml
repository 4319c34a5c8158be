---
# Takes stock_tag and stock_archive. A host that has the image costs one call.
- name: Look for the image
  community.docker.docker_image_info:
    name: "{{ stock_tag }}"
  register: stock_image

- name: Bring the image
  when: stock_image.images | length == 0
  block:
    - name: Copy its archive
      ansible.builtin.copy:
        src: "{{ stock_archive }}"
        dest: "{{ stock_archives }}/"
        mode: "0600"

    - name: Load it
      community.docker.docker_image_load:
        path: "{{ stock_archives }}/{{ stock_archive | basename }}"
